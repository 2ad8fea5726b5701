"""LLM-Align's vote on uncertain cases."""
