/** Pipelines as plain data, so that both libraries build the same ones. */

type Stage = [name: string, params: Record<string, unknown>];

export interface Case {
  data: string;
  stages: Stage[];
  /** Of the last stage's model. */
  attributes?: string[];
  outputs?: string[];
  metrics?: Stage[];
  /** A seeded model is fitted without these rows, and must do on them within 2% of Spark's. */
  holdOut?: string;
}

const numeric: Stage[] = [['VectorAssembler', { inputCols: ['a', 'b', 'c'], outputCol: 'features' }]];
const indexed: Stage = ['StringIndexer', { inputCol: 'city', outputCol: 'place' }];
const mixed: Stage[] = [indexed, ['VectorAssembler', { inputCols: ['a', 'place', 'b', 'c'], outputCol: 'features' }]];
const words: Stage = ['Tokenizer', { inputCol: 'text', outputCol: 'words' }];
const hashed: Stage[] = [
  words,
  ['HashingTF', { inputCol: 'words', outputCol: 'features', numFeatures: 64, binary: true }],
];
const SCORES = ['rawPrediction', 'probability', 'prediction'];
const LINE = ['coefficients', 'intercept'];
const LINES = ['coefficientMatrix', 'interceptVector'];

function metrics(name: string, params: object, ...names: string[]): Stage[] {
  return names.map((metricName) => [`${name}Evaluator`, { ...params, metricName }]);
}

function fit(data: string, before: Stage[], last: Stage, rest: Partial<Case>): Case {
  return { data, stages: [...before, last], ...rest };
}

const weighted = { weightCol: 'weight' };
const [amount, bought, tier] = ['amount', 'bought', 'tier'].map((labelCol) => ({ labelCol }));
const net = { maxIter: 10, regParam: 0.3, elasticNetParam: 0.8 };
const holdOut = 'id % 2 = 0';

export const CASES: Record<string, Case> = {
  features: {
    data: 'people',
    stages: [
      indexed,
      ['OneHotEncoder', { inputCol: 'place', outputCol: 'hot' }],
      ['Imputer', { inputCol: 'gappy', outputCol: 'filled' }],
      ['Imputer', { inputCol: 'gappy', outputCol: 'middle', strategy: 'median' }],
      ['Bucketizer', { inputCol: 'a', outputCol: 'bucket', splits: [-9, -1, 0, 1, 9] }],
      ['VectorAssembler', { inputCols: ['hot', 'c', 'filled'], outputCol: 'all' }],
      ['StandardScaler', { inputCol: 'all', outputCol: 'standard' }],
      ['MinMaxScaler', { inputCol: 'all', outputCol: 'unit' }],
    ],
    outputs: ['place', 'hot', 'filled', 'middle', 'bucket', 'all', 'standard', 'unit'],
  },
  text: {
    data: 'people',
    stages: [
      words,
      ['HashingTF', { inputCol: 'words', outputCol: 'hashed' }],
      ['IDF', { inputCol: 'hashed', outputCol: 'weighted' }],
      ['CountVectorizer', { inputCol: 'words', outputCol: 'counts', vocabSize: 8 }],
    ],
    attributes: ['vocabulary'],
    outputs: ['words', 'hashed', 'weighted', 'counts'],
  },
  pca: fit('multiclass', [], ['PCA', { k: 3, inputCol: 'features', outputCol: 'projected' }], {
    attributes: ['explainedVariance', 'pc'],
  }),
  'linear, elastic net': fit('regression', [], ['LinearRegression', net], {
    attributes: [...LINE, 'summary.r2', 'summary.rootMeanSquaredError'],
  }),
  'linear, weighted ridge': fit('people', numeric, ['LinearRegression', { ...amount, ...weighted, regParam: 0.5 }], {
    attributes: LINE,
    metrics: metrics('Regression', { ...amount, ...weighted }, 'rmse', 'r2', 'mae', 'var'),
  }),
  'linear, through the origin, unstandardised': fit(
    'people',
    numeric,
    [
      'LinearRegression',
      { ...amount, regParam: 0.2, elasticNetParam: 0.5, fitIntercept: false, standardization: false },
    ],
    { attributes: LINE },
  ),
  'linear, l-bfgs': fit('people', numeric, ['LinearRegression', { ...amount, solver: 'l-bfgs', regParam: 0.1 }], {
    attributes: LINE,
  }),
  'logistic, elastic net': fit('binary', [], ['LogisticRegression', net], { attributes: LINE, outputs: SCORES }),
  'logistic, cut short': fit('binary', [], ['LogisticRegression', { maxIter: 5, regParam: 0.01 }], {
    attributes: [...LINE, 'summary.objectiveHistory'],
  }),
  'logistic, weighted': fit(
    'people',
    numeric,
    ['LogisticRegression', { ...bought, ...weighted, regParam: 0.01, standardization: false, threshold: 0.3 }],
    {
      attributes: [...LINE, 'summary.totalIterations'],
      outputs: SCORES,
      metrics: metrics('BinaryClassification', { ...bought, ...weighted, numBins: 0 }, 'areaUnderROC', 'areaUnderPR'),
    },
  ),
  'multinomial, elastic net': fit('multiclass', [], ['LogisticRegression', net], { attributes: LINES }),
  'multinomial, centred': fit('people', numeric, ['LogisticRegression', tier], {
    attributes: LINES,
    outputs: SCORES,
    metrics: metrics(
      'MulticlassClassification',
      tier,
      'f1',
      'weightedPrecision',
      'falsePositiveRateByLabel',
      'logLoss',
    ),
  }),
  'naive Bayes': fit('binary', [], ['NaiveBayes', {}], { attributes: ['pi', 'theta'], outputs: SCORES }),
  'naive Bayes, Bernoulli': fit('people', hashed, ['NaiveBayes', { ...bought, modelType: 'bernoulli' }], {
    outputs: SCORES,
  }),
  'naive Bayes, complement': fit('people', hashed, ['NaiveBayes', { ...tier, modelType: 'complement' }], {
    outputs: SCORES,
  }),
  'naive Bayes, Gaussian': fit('multiclass', [], ['NaiveBayes', { modelType: 'gaussian' }], { outputs: SCORES }),
  'tree of classes': fit('people', mixed, ['DecisionTreeClassifier', { ...tier, impurity: 'entropy' }], {
    attributes: ['numNodes', 'featureImportances'],
    outputs: SCORES,
  }),
  'tree of numbers': fit(
    'people',
    mixed,
    ['DecisionTreeRegressor', { ...amount, ...weighted, minInstancesPerNode: 5 }],
    { attributes: ['numNodes', 'featureImportances'], outputs: ['prediction'] },
  ),
  'boosted classes': fit('people', mixed, ['GBTClassifier', { ...bought, maxIter: 4, maxDepth: 3 }], {
    attributes: ['featureImportances'],
    outputs: SCORES,
  }),
  'boosted numbers': fit('regression', [], ['GBTRegressor', { maxIter: 4, maxDepth: 2 }], { outputs: ['prediction'] }),
  forest: fit('people', mixed, ['RandomForestClassifier', { ...bought, numTrees: 40, seed: 1 }], {
    holdOut,
    metrics: metrics('BinaryClassification', bought, 'areaUnderROC'),
  }),
  'k-means': fit('people', numeric, ['KMeans', { k: 3, seed: 1 }], {
    holdOut,
    metrics: metrics('Clustering', {}, 'silhouette'),
  }),
  als: fit(
    'ratings',
    [],
    ['ALS', { rank: 3, seed: 1, numUserBlocks: 1, numItemBlocks: 1, coldStartStrategy: 'drop' }],
    { holdOut: 'id % 5 = 0', metrics: metrics('Regression', { labelCol: 'rating' }, 'r2') },
  ),
  lists: {
    data: 'lists',
    stages: [],
    metrics: [
      ...metrics('Ranking', { k: 3 }, 'meanAveragePrecision', 'meanAveragePrecisionAtK', 'ndcgAtK', 'recallAtK'),
      ...metrics('MultilabelClassification', {}, 'f1Measure', 'hammingLoss', 'microPrecision', 'recallByLabel'),
    ],
  },
};
