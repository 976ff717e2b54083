"""The passenger's side: the phone, and the railway's app on it."""
