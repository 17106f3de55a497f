"""Where a log density is highest, found and tested by numbers."""
