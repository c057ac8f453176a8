"""The forms in which programs print numbers. A reader finds them; it does not judge what they mean."""
