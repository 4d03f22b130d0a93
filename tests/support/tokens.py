"""The secrets that tests give to gateways, beside the shared token."""

PREVIOUS_TOKEN = "previous-token-for-tests-0123456789abcdef"
METRICS_TOKEN = "metrics-token-for-tests-0123456789abcdef"
DEVICE_SECRET = "device-secret-for-tests-0123456789abcdef"
HUB_TOKEN = "hub-token-for-tests-0123456789abcdef"
