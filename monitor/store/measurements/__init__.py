"""The facts that values are derived from: samples, their particles and images, and corrections."""
