//! Products of vectors and matrices, and inverses. A matrix's slots are column after column.

use rspirv::spirv::Op;

use super::code::{Code, Operation};
use super::floats::Floats;
use super::types::Shape;
use crate::interpret::Float;
use crate::interpret::program::Slot;

type Columns = Vec<Vec<Slot>>;

fn transposed(columns: &Columns) -> Columns {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

/// Without one column and one row.
fn minor(columns: &Columns, column: usize, row: usize) -> Columns {
    let mut rest = columns.clone();
    rest.remove(column);
    for column in &mut rest {
        column.remove(row);
    }
    rest
}

impl Code<'_> {
    /// A vector is one column.
    fn columns(&self, id: u32) -> Option<Columns> {
        let value = self.value(id)?;
        let count = match *self.types.shape(value.ty)? {
            Shape::Matrix { count, .. } => count as usize,
            Shape::Vector { .. } => 1,
            _ => return None,
        };
        Some(value.slots.chunks(value.slots.len() / count).map(<[Slot]>::to_vec).collect())
    }

    pub(super) fn matrices(&mut self, it: Operation) -> Option<Vec<Slot>> {
        // Each scalar of a product is that of a row on the left and a column on the right.
        let (rows, columns) = match (it.op, it.operands) {
            (Op::Transpose, &[matrix]) => return Some(transposed(&self.columns(matrix)?).concat()),
            (Op::Dot | Op::VectorTimesMatrix, &[a, b]) => (self.columns(a)?, self.columns(b)?),
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix, &[a, b]) => {
                (transposed(&self.columns(a)?), self.columns(b)?)
            }
            (Op::OuterProduct, &[a, b]) => {
                (transposed(&self.columns(a)?), transposed(&self.columns(b)?))
            }
            _ => return None,
        };
        let (mut floats, mut slots) = (self.floats_of(self.scalar(it.ty)?.bits), Vec::new());
        for column in &columns {
            for row in &rows {
                slots.push(floats.dot(row, column)?);
            }
        }
        Some(slots)
    }

    fn square(&self, id: u32) -> Option<Columns> {
        self.columns(id).filter(|columns| columns.len() > 1 && columns.len() == columns[0].len())
    }

    pub(super) fn determinant(&mut self, id: u32) -> Option<Vec<Slot>> {
        let (columns, bits) = (self.square(id)?, self.value(id)?.scalar.bits);
        Some(vec![self.floats_of(bits).determinant(&columns)?])
    }

    pub(super) fn inverse(&mut self, id: u32) -> Option<Vec<Slot>> {
        let (columns, mut slots) = (self.square(id)?, Vec::new());
        let mut floats = self.floats_of(self.value(id)?.scalar.bits);
        let determinant = floats.determinant(&columns)?;
        for row in 0..columns.len() {
            for column in 0..columns.len() {
                let cofactor = floats.cofactor(&columns, column, row)?;
                slots.push(floats.binary(Float::Divide, cofactor, determinant));
            }
        }
        Some(slots)
    }
}

impl Floats<'_, '_> {
    fn determinant(&mut self, columns: &Columns) -> Option<Slot> {
        if columns.len() == 1 {
            return Some(columns[0][0]);
        }
        let cofactors: Option<Vec<Slot>> =
            (0..columns.len()).map(|row| self.cofactor(columns, 0, row)).collect();
        self.dot(&columns[0], &cofactors?)
    }

    fn cofactor(&mut self, columns: &Columns, column: usize, row: usize) -> Option<Slot> {
        let determinant = self.determinant(&minor(columns, column, row))?;
        Some(if (column + row).is_multiple_of(2) {
            determinant
        } else {
            self.unary(Float::Negate, determinant)
        })
    }
}
