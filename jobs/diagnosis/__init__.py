"""Why a repository fails, with the evidence. It needs no model and no network, and changes no file."""
