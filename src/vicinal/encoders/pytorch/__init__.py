"""Encoders that need the extra `[torch]`. PyTorch is imported only when one of them runs."""
