"""The workflows of the retail domain. Every amount and date that they plant is relative to the terms."""
