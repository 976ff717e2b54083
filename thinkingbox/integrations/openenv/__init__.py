"""thinkingbox as an OpenEnv environment. The public names are in `thinkingbox.client`."""
