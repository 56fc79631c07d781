"""Looking after what is stored: correcting, forgetting, erasing, undoing and tidying."""
