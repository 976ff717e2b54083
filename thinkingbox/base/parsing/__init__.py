"""Reads what people write: files, spreadsheets, numbers and dates.

Every error in a file names the file and the line.
"""
