"""Every public feature, by every interface, on awkward data of growing size."""
