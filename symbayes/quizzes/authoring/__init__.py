"""What a teacher writes: exercise files and quiz files."""
