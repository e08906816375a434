"""What the instructor writes: source notebooks, known mistakes, questions and the course's rules."""
