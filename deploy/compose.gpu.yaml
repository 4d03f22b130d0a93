# Gives the hub the host's NVIDIA GPUs, which needs the NVIDIA Container Toolkit:
#   docker compose --file compose.yaml --file compose.gpu.yaml up --build --detach
services:
  hub:
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]
