"""Talks to model providers, behind one small interface. Start at `model.py`.

In this package, an answer is the JSON that a model returns for one request, and a response is the HTTP message that
carries it. A wire format is one of the three APIs: Chat Completions, Responses and Anthropic's Messages.
"""
