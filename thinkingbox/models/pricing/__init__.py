"""Works out what requests cost, both before they are sent and after they have ended."""
