"""What a sandbox needs to run on after the agent has left: tools to read it, automations, races and a simulation."""
