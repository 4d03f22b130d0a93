"""What the gateway and its extension in the hub must agree on: tools, records and rules.

Both import this package, so a rule is written once and mypy checks both ends of every call.
"""
