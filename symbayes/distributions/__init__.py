"""One declaration per distribution. Conjugate pairs, sampling domains and conventions follow from it."""
