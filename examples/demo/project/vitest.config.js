export default {
  test: {
    coverage: { include: ["src/**/*.ts"], reporter: ["text-summary", "lcov"] },
  },
};
