exports.twin = function twin(x) {
  return x - 1;
};
