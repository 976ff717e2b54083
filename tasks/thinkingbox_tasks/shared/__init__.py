"""What the procedures and scenarios of every domain have in common."""
