API = {}
PAGES = {}
