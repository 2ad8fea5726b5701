"""Every write to the database. Pages, the API, workers and commands all come here."""
