"""Other aligners, each run as `python -m benchmarks.peers.NAME`. They never see the reference links."""
