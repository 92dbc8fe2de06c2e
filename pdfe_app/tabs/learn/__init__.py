"""The Learn tab."""

from pdfe_app.tabs.learn.parts import Blackboard, Quiz

__all__ = ["Blackboard", "Quiz"]
