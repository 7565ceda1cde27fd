"""Passes that compute on narrower integers."""
