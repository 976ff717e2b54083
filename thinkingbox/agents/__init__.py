"""The agents that drive an episode: a model, a custom function, command or image, and the scripted baselines."""
