"""What is handed to an agent without being asked for, and when."""
