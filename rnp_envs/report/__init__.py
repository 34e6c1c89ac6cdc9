"""What an evaluation leaves for people to read: one HTML page, tables in the terminal, and files for other tools."""
