from .outcome import FleetStatus as FleetStatus
