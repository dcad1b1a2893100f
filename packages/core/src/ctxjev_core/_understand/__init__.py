"""The understand stage: what each call did, and the units that its texts split into."""
