"""The GitHub Actions workflow that gates pull requests."""
