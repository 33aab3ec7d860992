"""The log: each reading judged against limits from earlier rows only."""
