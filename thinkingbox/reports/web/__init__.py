"""The web pages: the viewer, the report to share, and the leaderboard."""
