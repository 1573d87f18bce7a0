"""Results as people see them: tables, plots and the explorer's page."""
