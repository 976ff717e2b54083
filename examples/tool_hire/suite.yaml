format: 1
# This suite is code: opening it runs this file.
code: domain.py
