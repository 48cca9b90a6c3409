"""Skills: written procedures that the router may follow, once the user has accepted them."""
