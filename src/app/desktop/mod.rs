//! The desktop's media keys and player controls.
