"""The workflows of the retail domain. Every figure that a variant plants is relative to the terms."""
