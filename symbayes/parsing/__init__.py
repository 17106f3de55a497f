"""Reading text into trees: one tokenizer, for models and for written mathematics."""
