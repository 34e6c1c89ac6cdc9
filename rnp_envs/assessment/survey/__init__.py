"""Check and fly many transitions of an ARINC 424 file, into one table."""
