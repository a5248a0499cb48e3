"""What the checks of particular tasks need: probes, and stand-ins for networks."""
