//! Points and boxes, with y downward.

pub type Point = [f32; 2];

pub fn distance(a: Point, b: Point) -> f32 {
    (b[0] - a[0]).hypot(b[1] - a[1])
}
pub fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// The point `share` of the way from `a` to `b`.
pub fn between(a: Point, b: Point, share: f32) -> Point {
    [0, 1].map(|axis| a[axis] * (1.0 - share) + b[axis] * share)
}

pub fn length(line: &[Point]) -> f32 {
    line.windows(2).map(|ends| distance(ends[0], ends[1])).sum()
}

/// Turns `point` about the origin, clockwise on a screen.
pub fn rotated([x, y]: Point, radians: f32) -> Point {
    let (sin, cos) = radians.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    /// The smallest box around `points`; with no points, the origin.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (mut min, mut max) = (first, first);
        for point in points {
            min = [0, 1].map(|axis| min[axis].min(point[axis]));
            max = [0, 1].map(|axis| max[axis].max(point[axis]));
        }
        Self { min, max }
    }

    pub fn centre(&self) -> Point {
        between(self.min, self.max, 0.5)
    }

    pub fn contains(&self, [x, y]: Point) -> bool {
        (self.min[0]..=self.max[0]).contains(&x) && (self.min[1]..=self.max[1]).contains(&y)
    }

    pub fn grown(&self, margin: f32) -> Self {
        Self {
            min: self.min.map(|value| value - margin),
            max: self.max.map(|value| value + margin),
        }
    }

    pub fn intersects(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn longer_side(&self) -> f32 {
        (self.max[0] - self.min[0]).max(self.max[1] - self.min[1])
    }
}

pub fn centroid(points: impl Iterator<Item = Point>) -> Point {
    let (count, sum) = points.fold((0.0f32, [0.0; 2]), |(count, [x, y]), point| {
        (count + 1.0, [x + point[0], y + point[1]])
    });
    sum.map(|sum| sum / count.max(1.0))
}
