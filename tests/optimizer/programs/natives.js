// V8's test intrinsics, which need --allow-natives-syntax.
const intrinsic = (name) => new Function('f', `%${name}(f)`);

exports.prepare = parseInt(process.versions.node) >= 12 ? intrinsic('PrepareFunctionForOptimization') : () => {};
exports.optimize = intrinsic('OptimizeFunctionOnNextCall');
exports.never = intrinsic('NeverOptimizeFunction');
