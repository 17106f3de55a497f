"""Text to expression trees and back."""
