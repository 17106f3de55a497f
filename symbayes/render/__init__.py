"""Values into pages: formulas, derivations, figures and quizzes, in each output format."""
