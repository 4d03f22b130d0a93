"""What the extension's tools do."""
