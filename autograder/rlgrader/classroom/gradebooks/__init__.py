"""Reading a platform's gradebook, and making the file that is imported into it."""
