"""Arranging the gateway's counts for the analyst's pages."""
