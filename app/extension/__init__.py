"""Read tools and tuning that run inside the hub's process."""
