"""What callers send and get: requests, envelope, refs, dates and errors."""
