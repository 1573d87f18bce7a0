"""Encoders turn images and texts into vectors."""
