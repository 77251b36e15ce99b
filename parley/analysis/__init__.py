"""Intervals, spreadsheets and figures, for every app's reports. Nothing here needs Django."""
